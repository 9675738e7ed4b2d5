"""Not simulated, and skipped. Each takes any arguments, warns once, and gives 0 or ""."""

from typing import Any

from tercet.hosts.game.commands import made
from tercet.hosts.game.state import GameState

# A name that ends in `$` gives a string. `A{B,C}` is short for `AB` and `AC`.
_REASONS = {
    "the window is the desktop's to manage": """
        SetOrientationAllowed SetWindowPosition MaximizeWindow MinimizeApp RestoreApp
        Set{Immersive,Sleep,Resolution,Transition,Present}Mode SetScreenResolution
        SetIntendedDeviceSize SetRawMousePosition Get{Paused,Resumed}""",
    "each frame is drawn afresh and whole, in software": """
        SetVSync SetAntialiasMode SetGenerateMipmaps SetSort{Depth,Textures,TransparentDepth}
        SetSortCreated
        EnableClear{Color,Depth} ClearDepthBuffer Update{,2D,3D} Render{3D,ShadowMap}
        SetRenderTo{Image,Screen} SetImage{Mask,SavePixels}
        SetSprite{Snap,UV,UVBorder,AdditionalImage,BlendModes} SetText{Transparency,CharBold}
        SetTextDefault{Min,Mag}Filter Set{Text,TextDefault,EditBox}ExtendedFontImage
        GetManagedSprite{DrawnCount,SortedCount,DrawCalls} Get{Pixels,Polygons}Drawn
        Get{Update,Physics,Drawing,DrawingSetup}Time GetImageMemoryUsage GetRendererName$""",
    "there are no shaders": """
        Load{,Sprite,FullScreen}Shader LoadShaderFromString DeleteShader GetShaderExists
        Set{Sprite,Text}Shader SetShaderConstant{,Array}ByName SetShaderErrorMode""",
    "an edit box has one way of working": """
        SetCursorBlinkTime SetEditBox{CursorBlinkTime,CursorWidth,MaxLines,Scissor,InputType}
        SetEditBox{UseAlternateInput,WrapMode}""",
    "sounds play at their own speed, and music loops whole": """
        {Set,Get}SoundInstanceRate GetSound{Min,Max}Rate SetMusicLoop{Times,Count}OGG
        SetSoundDeviceMode""",
    "a sprite has one shape, a box or a circle": """
        SetSpriteShape{Polygon,Chain} AddSpriteShape{Box,Circle,Polygon,Chain} ClearSpriteShapes""",
    "there is no physics": """
        StepPhysics SetPhysics{Scale,Gravity,DebugOn,DebugOff,Threading,CCD,Sleeping}
        SetPhysics{MaxPolygonPoints,WallTop,WallLeft,WallRight,WallBottom}
        {Create,Delete}PhysicsForce SetPhysicsForce{Position,Power,Range}
        SetSpritePhysics{On,Off,Delete,COM,Friction,Restitution,CanRotate,Velocity,Damping}
        SetSpritePhysics{AngularVelocity,AngularDamping,IsBullet,Mass,IsSensor,Force,Torque}
        SetSpritePhysics{Impulse,AngularImpulse,Density,GravityScale,InitiallyAwake,AllowSleep}
        GetSpritePhysics{VelocityX,VelocityY,AngularVelocity,Mass,COMX,COMY}
        CalculateSpritePhysicsCOM SetSpriteCollide{Bit,Bits} DeleteJoint GetJointExists
        Create{Distance,Revolute,Prismatic,Pulley,Mouse,Line,Weld,Gear,Rope}Joint
        SetJoint{LimitOn,LimitOff,MotorOn,MotorOff,MouseTarget,MouseMaxForce,Damping}
        GetJointReaction{ForceX,ForceY,Torque} PhysicsRayCast{,Group,Category}
        Get{,Sprite}{First,Next}Contact Get{,Sprite}Contact{WorldX,WorldY,SpriteID2}
        GetContactSpriteID1 GetPhysicsCollision{,X,Y,WorldX,WorldY}""",
    "there are no particles": """
        {Create,Delete,Update,Offset,Draw}Particles FixParticlesToScreen ResetParticleCount
        SetParticles{Position,Depth,Frequency,StartZone,Direction,VelocityRange,Angle,AngleRad}
        SetParticles{RotationRange,RotationRangeRad,FaceDirection,Size,Life,Max,Image,Visible}
        SetParticles{Active,Transparency,ColorInterpolation}
        GetParticles{Exists,X,Y,Depth,Visible,Active,Frequency,DirectionX,DirectionY,Angle,Size}
        GetParticles{Life,MaxReached} AddParticles{Force,ColorKeyFrame,ScaleKeyFrame}
        ClearParticles{Forces,Colors,Scales}""",
    "there is no touch screen and no sensor": """
        Set{Joystick,Button}ScreenPosition GetRaw{First,Next}TouchEvent SetRawTouchValue
        GetRawTouch{Count,Type,StartX,StartY,CurrentX,CurrentY,LastX,LastY,Released,Value,Time}
        SetRawTouchMoveSensitivity GetRawAccel{X,Y,Z} GetRawGyroVelocity{X,Y,Z} VibrateDevice
        GetRawJoystickSlider GetRawMouse{Fourth,Fifth}{State,Pressed,Released}""",
    "there is no video and no speech": """
        {Load,Delete,Play,Pause,Stop}Video SetVideo{Dimensions,Volume,Position}
        GetVideo{Playing,Position,Duration,Width,Height} TextToSpeechSetup Speak IsSpeaking""",
    "a script cannot reach the system around it": """
        OpenBrowser RunApp ViewFile Share{Text,Image,ImageAndText,File} SetRawWritePath
        ChooseRawFile$ SetClipboardText GetClipboardText$ GetDevice{ID,Type,Language}$
        GetDevice{DPI,Platform} GetAppName$ GetSystemFontExists GetInternetState
        {Check,Request}Permission""",
    "there are no adverts, stores or accounts": """
        Set{AdMob,AdMobRewardAd,Chartboost,AmazonAd,Inneractive}Details SetAdMobTesting
        Create{Advert,AdvertEx,FullscreenAdvert} DeleteAdvert RequestAdvertRefresh
        SetAdvert{Position,Location,LocationEx,Visible} ShowFullscreenAdvert{AdMob,Chartboost}
        GetFullscreenAdvertLoaded{AdMob,Chartboost} ShowRewardAdAdMob ResetRewardAdMob
        GetRewardAd{Loaded,Rewarded}AdMob {Load,Get}ConsentStatusAdMob
        {Request,Override}ConsentAdMob
        RateApp RequestAppReview InAppPurchase{SetKeys,SetTitle,AddProductID,Setup,Activate,Restore}
        GetInAppPurchase{Available,State} GetGameCenter{Exists,LoggedIn} Firebase{Setup,LogEvent}
        GameCenter{Setup,Login,SubmitScore,ShowLeaderBoard,SubmitAchievement,AchievementsShow}
        {Set,Cancel}LocalNotification""",
}


def expanded(patterns: str) -> list[str]:
    names = []
    for pattern in patterns.split():
        head, _, rest = pattern.partition("{")
        choices, _, tail = rest.partition("}")
        joined = " ".join(head + choice + tail for choice in choices.split(","))
        names += expanded(joined) if rest else [head]
    return names


def _declare(written: str, reason: str) -> None:
    name, kind = written.rstrip("$"), str if written.endswith("$") else int

    @made(__name__, name, f"Not simulated: {reason}.", result=kind)
    def skip(game: GameState, *values: Any) -> Any:
        game.warn(f"`{name}` has no effect here: {reason}")
        return kind()


for _reason, _patterns in _REASONS.items():
    for _name in expanded(_patterns):
        _declare(_name, _reason)
